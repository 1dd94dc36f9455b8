"""Price advice: the chance that a face sells, how buyers respond to its rate, and the rate to ask."""
