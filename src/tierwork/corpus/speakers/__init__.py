"""Telling who spoke each item, and which speaker ids are one person."""
