"""A small convolutional network and its training, in numpy."""
