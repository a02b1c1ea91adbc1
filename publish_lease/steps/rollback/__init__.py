"""Rolling a site back: choosing where to go, and publishing that again (rule 30)."""
