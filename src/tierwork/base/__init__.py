"""What every layer needs and none owns: findings, errors, safe output and parallel work."""
