from tests.project.access_table import OWNER, ROLES

ADDRESSES = [(ROLES, OWNER, "admin/settings/weather/ admin/settings/weather/<int:pk>/")]

API = {"audience": "weather weather-areas"}
