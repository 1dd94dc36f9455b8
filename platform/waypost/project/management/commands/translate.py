from argparse import ArgumentParser
from typing import Any

from babel import localedata
from babel.messages.pofile import PoFileError
from django.conf import settings
from django.core.management.base import BaseCommand
from django.utils.translation import to_locale

from waypost.core import phrasebooks
from waypost.errors import Refusal


class Command(BaseCommand):
    help = "Write the file of the trip site's own words in a language, and compile what is translated in it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("languages", nargs="+", help="such as it or pt-br")
        parser.add_argument("--shipped", action="store_true", help="Waypost's own files, for contributors")

    def handle(self, *args: Any, languages: list[str], shipped: bool, **options: Any) -> None:
        marked, wrong = phrasebooks.marked_messages(), []
        for language in languages:
            if not localedata.exists(to_locale(language)):
                raise Refusal(f"“{language}” is not a language's code. Write it like it or pt-br.")
            own, ours = (phrasebooks.file_of(folder, language) for folder in settings.LOCALE_PATHS)
            file = ours if shipped else own
            try:
                messages = phrasebooks.messages_of(phrasebooks.refresh(file, marked, besides=ours))
            except (PoFileError, UnicodeError) as error:
                raise Refusal(f"{file} cannot be read: {error}") from error
            done = sum(map(phrasebooks.is_translated, messages))
            self.stdout.write(f"{file}: {done} of {len(messages)} translated.")
            wrong += [f"\n{each.string}" for each in messages if phrasebooks.has_other_placeholders(each)]
        if wrong:
            raise Refusal(
                f"These were left out, as their placeholders are not the original's:{''.join(wrong)}"
            )
