"""The steps that writers share: choosing tiers, fitting them to a format, and counting what is lost."""
