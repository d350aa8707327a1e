"""Hidden Markov models: topologies, search graphs, densities and training."""
