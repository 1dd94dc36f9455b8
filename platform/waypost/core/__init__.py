"""What every app needs.

The installation    models, validators, money, sides, data_folder
Finding modules     discovery
The database        batches, sql, searching
Admin pages         console, settings_admin, pickers
Any site's pages    middleware, serving, forms, submissions, limits, tokens, pictures
What is sent out    mail, pdf, fonts
"""
