"""A report, or its tables and figures, in formats for a paper."""

EXPORTS = ("docx", "tex", "csv", "png")
