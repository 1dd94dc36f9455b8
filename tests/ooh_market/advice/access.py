API = {"sales": "price-advice calls"}
