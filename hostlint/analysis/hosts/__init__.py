"""What the HL2 rules share: what a host takes, has and calls."""

from hostlint.analysis.hosts.awaiting import (
    MismatchedCallback,
    awaited_in_vain,
    mismatched_callbacks,
    not_awaited,
)
from hostlint.analysis.hosts.callbacks import (
    callback_refusal,
    declared_callbacks,
    is_callback_known,
    refused_callbacks,
)
from hostlint.analysis.hosts.calls import HostCall, host_call, host_calls_of, host_contract
from hostlint.analysis.hosts.contracts import Contract, Refusal, contract_of
from hostlint.analysis.hosts.doubles import imitated, wanted_at
from hostlint.analysis.hosts.fakes import (
    Disagreement,
    class_disagreements,
    namespace_disagreements,
    patch_disagreements,
)
from hostlint.analysis.hosts.guards import is_for_type_checkers, is_guarded
from hostlint.analysis.hosts.hooks import overrides_nothing, unknown_hook, unoffered_parameters
from hostlint.analysis.hosts.literal_types import WrongLiteral, wrong_literal
from hostlint.analysis.hosts.literals import assigned_once, dict_keys
from hostlint.analysis.hosts.members import (
    is_one_of_many,
    is_undeclared,
    lacks,
    member_names,
    missing_import,
    similar_member,
)
from hostlint.analysis.hosts.membership import class_behind, host_classes, is_host, is_host_code
from hostlint.analysis.hosts.messages import (
    contract_text,
    listed,
    refusal_message,
    repair,
    signature_text,
    suggested,
)
from hostlint.analysis.hosts.overrides import (
    Override,
    assigning,
    mixed_in,
    overriding,
    patching,
    unawaited_override,
)
from hostlint.analysis.hosts.patches import assigned_patch, called_patch, mock_name
from hostlint.analysis.hosts.receivers import is_namesake, is_narrowed, mixed_into
from hostlint.analysis.hosts.timer_arguments import called_too_soon, lone_argument, misdirected_keyword
from hostlint.analysis.hosts.triggers import callback_triggers, double_triggers, hook_triggers, use_triggers

__all__ = [
    "Contract",
    "Disagreement",
    "HostCall",
    "MismatchedCallback",
    "Override",
    "Refusal",
    "WrongLiteral",
    "assigned_once",
    "assigned_patch",
    "assigning",
    "awaited_in_vain",
    "callback_refusal",
    "callback_triggers",
    "called_patch",
    "called_too_soon",
    "class_behind",
    "class_disagreements",
    "contract_of",
    "contract_text",
    "declared_callbacks",
    "dict_keys",
    "double_triggers",
    "hook_triggers",
    "host_call",
    "host_calls_of",
    "host_classes",
    "host_contract",
    "imitated",
    "is_callback_known",
    "is_for_type_checkers",
    "is_guarded",
    "is_host",
    "is_host_code",
    "is_namesake",
    "is_narrowed",
    "is_one_of_many",
    "is_undeclared",
    "lacks",
    "listed",
    "lone_argument",
    "member_names",
    "misdirected_keyword",
    "mismatched_callbacks",
    "missing_import",
    "mixed_in",
    "mixed_into",
    "mock_name",
    "namespace_disagreements",
    "not_awaited",
    "overrides_nothing",
    "overriding",
    "patch_disagreements",
    "patching",
    "refusal_message",
    "refused_callbacks",
    "repair",
    "signature_text",
    "similar_member",
    "suggested",
    "unawaited_override",
    "unknown_hook",
    "unoffered_parameters",
    "use_triggers",
    "wanted_at",
    "wrong_literal",
]
