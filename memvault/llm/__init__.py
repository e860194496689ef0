"""The language model: one way to ask for a structured reply, three backends, and a daily spending cap.

model = for_store(store)  # None unless the user chose an extractor that uses a model
if model:
    data = model.ask(system_prompt, text, json_schema)
"""

from memvault.llm.backend import CapReachedError, ModelError, TimedOutError, TruncatedError, object_schema
from memvault.llm.budget import Budget
from memvault.llm.model import Model, for_store

__all__ = [
    "Budget",
    "CapReachedError",
    "Model",
    "ModelError",
    "TimedOutError",
    "TruncatedError",
    "for_store",
    "object_schema",
]
