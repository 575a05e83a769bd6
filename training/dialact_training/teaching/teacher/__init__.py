"""A sentence encoder that teaches at training time, and is no part of the served model."""

from dialact_training.teaching.teacher.encoder import Teacher
from dialact_training.teaching.teacher.loading import DEFAULT_TEACHER, load_teacher

__all__ = ["DEFAULT_TEACHER", "Teacher", "load_teacher"]
