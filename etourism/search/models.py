from django.core.exceptions import ValidationError
from django.db import models

from etourism.search.words import MOST_WORDS, words_of


class Synonym(models.Model):
    """It takes the place of any usual synonyms of the same words."""

    phrase = models.CharField(
        "when travellers search for",
        max_length=100,
        unique=True,
        help_text="A word or a phrase. Other forms of it, such as the plural, count too.",
    )
    meanings = models.CharField(
        "also show trips that mention",
        max_length=200,
        help_text="One or more words or phrases, with commas between them, such as “sailing, boat”.",
    )

    class Meta:
        ordering = ["phrase"]

    def __str__(self) -> str:
        return self.phrase

    def clean(self) -> None:
        self.phrase = " ".join(self.phrase.lower().split())
        if self.phrase and ("," in self.phrase or not 0 < len(words_of(self.phrase)) <= MOST_WORDS):
            raise ValidationError({"phrase": f"Give one word, or one phrase of up to {MOST_WORDS} words."})
        if self.meanings and not words_of(self.meanings):
            raise ValidationError({"meanings": "Give at least one word."})
