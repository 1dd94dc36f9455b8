"""The advertisers' site: finding faces, planning and booking."""
