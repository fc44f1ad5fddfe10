"""For each cluster, a few conditions that pick out its rows."""

from autok.rules.columns import RuleColumns
from autok.rules.conditions import Conditions
from autok.rules.finding import count_rule_matches, find_rules, write_rules

__all__ = ["Conditions", "RuleColumns", "count_rule_matches", "find_rules", "write_rules"]
