"""A model without its rows: intervals, flags, and the file. Only `calibration` needs a fit."""
