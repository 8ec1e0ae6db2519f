"""Entry point for build tools. The metadata is in setup.cfg."""

from setuptools import setup

setup()
