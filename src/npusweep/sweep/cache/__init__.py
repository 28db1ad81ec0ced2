"""The cache of prepared models and simulations, which lets a run skip work that an earlier run did."""
