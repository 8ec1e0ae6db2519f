"""Games of two choices a player, quantised as in Eisert, Wilkens and Lewenstein."""
