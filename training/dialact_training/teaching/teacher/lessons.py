from dialact_training.teaching.act_names import act_names

__all__ = ["act_names"]
