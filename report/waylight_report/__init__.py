"""The one HTML report page and its plots."""
