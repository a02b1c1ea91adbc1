"""What changed between two builds of a site, as a visitor would tell it."""
