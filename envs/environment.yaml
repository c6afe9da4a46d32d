# What the steps need, for `snakemake --sdm conda`. The libraries are the wheels that
# requirements.txt pins, so that results do not depend on how they were installed.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - biopython==1.89
      - jax==0.10.2
      - jaxlib==0.10.2
      - jinja2==3.1.6
      - llvmlite==0.50.0
      - matplotlib==3.11.2
      - numba==0.68.1
      - numpy==2.4.6
      - optax==0.2.9
      - pandas==3.1.2
      - pysam==0.24.1
      - pyyaml==6.0.5
      - requests==2.34.2
      - scikit-learn==1.9.1
      - scipy==1.17.1
      - tenacity==9.2.1
      - threadpoolctl==3.8.0
      - tqdm==4.70.2
      - urllib3==2.8.1
      - xopen==2.1.0
