from waypost.api.base import Resource, served_at
from waypost.files.bulk_writes import bulk_write


@served_at("departures")
class Departures(Resource):
    area = "trips"
    create = bulk_write("departures")
