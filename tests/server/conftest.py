import pytest


@pytest.fixture
def refunds(project):
    return project.add("Refund webhooks retry for three days")
