//! What a model needs to be simulated: its files, its period and its outputs.
