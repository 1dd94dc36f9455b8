"""The API's and the promotions' tables carry this app's label, which stored data and addresses name."""
