from django.db import models


class HistoryMark(models.Model):
    """What a line's history was entered from. It outlives the line, so that its entries can be undone."""

    line_id = models.PositiveBigIntegerField(primary_key=True)
    terms = models.CharField(max_length=16, help_text="A digest.")

    def __str__(self) -> str:
        return f"The history of line {self.line_id}"


class BookedMonth(models.Model):
    """What is sold on a face in a month, at the last hourly count. Amounts are media, net of commission."""

    pk = models.CompositePrimaryKey("face_id", "month")
    face_id = models.PositiveBigIntegerField()
    month = models.DateField(help_text="Its first day.")
    days = models.FloatField(help_text="Sold, in days of the whole face.")
    booked = models.FloatField()
    year_before = models.FloatField(help_text="Booked for this month last year, by this day last year.")
    achieved = models.FloatField(help_text="Before commission, of the lines that have a card price.")
    card = models.FloatField()
    to_come = models.FloatField(help_text="Of `booked`, for the days after today.")

    def __str__(self) -> str:
        return f"Face {self.face_id} in {self.month:%B %Y}"
