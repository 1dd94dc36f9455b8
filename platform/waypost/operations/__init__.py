"""Running an installation: serving, upgrading, backing up."""
