"""Window encodings, the scoring kernel and the models that methods are built from."""
