"""The gene model: a site model, an optional network, and a pass over whole genes."""
