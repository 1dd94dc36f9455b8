"""What every app needs: the installation's settings, mail, limits and the admin's frame."""
