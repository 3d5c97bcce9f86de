"""The claims of Bickel (2019) and Seidenfeld (1978), settled. README.md is the table of results."""
