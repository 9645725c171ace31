"""Making a recording's tiers for a release, in the layout's names, alphabet and markup."""
