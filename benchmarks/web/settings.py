"""The product's settings, with the bare view added to its addresses."""

from waypost.project.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.web.bare"
