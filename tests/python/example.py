"""Keeps a note through the generated client, and asks who works at Norvik."""

import os
import uuid

from kith_client import AuthenticatedClient, models
from kith_client.api.notes import create_note
from kith_client.api.people import list_people

client = AuthenticatedClient(os.environ["KITH_URL"], token=os.environ["KITH_TOKEN"])
job = models.NoteRelationship(
    subject="Maya Chen", predicate=models.Predicate.EMPLOYMENT, organization="Norvik"
)
note = models.Note(said="Maya Chen started at Norvik.", relationships=[job])
create_note.sync(client=client, body=note, idempotency_key=str(uuid.uuid4()))
ceiling = models.ListPeopleCeiling.SENSITIVE
page = list_people.sync(client=client, ceiling=ceiling, organization="Norvik")
if not isinstance(page, models.PagedPerson):
    raise SystemExit(str(page))
print([person.display_name for person in page.items])
