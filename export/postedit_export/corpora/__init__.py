"""Readers of the public data sets that training and evaluation share."""
