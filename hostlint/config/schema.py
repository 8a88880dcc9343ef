"""The keys that a settings file, a pack or a catalogue file may hold, and their validation."""

from hostlint.config.checks import FLAG, STRINGS, TEXT, Check, each, table_of, table_or
from hostlint.config.hosts import HOST_KEYS, HOST_LISTS, PACK_KEYS
from hostlint.config.state import JSON_SOURCE_KEYS, STATE_LISTS
from hostlint.config.timers import TIMER_KEYS, TIMER_LISTS

_PROXY_LISTS = (
    *("proxies", "safe-proxies", "method-names", "registering-decorators"),
    *("weak-references", "weak-sets", "weak-keys", "weak-values"),
)
CATALOGUE_LISTS = (*_PROXY_LISTS, *HOST_LISTS, *TIMER_LISTS, *STATE_LISTS)
CATALOGUE: dict[str, Check] = {
    "timers": each(table_of(TIMER_KEYS, ("names", "methods"))),
    "json-sources": each(table_of(JSON_SOURCE_KEYS, ("names", "methods"))),
    "exceptions": each(STRINGS),
    **dict.fromkeys(CATALOGUE_LISTS, STRINGS),
}
_HOSTS = {"hosts": each(table_of(HOST_KEYS, ("api", "methods", "events", "hooks")))}
_VOCABULARY = table_or(each(STRINGS), STRINGS)
"""A key that a rule package defines for itself."""

validate_catalogue = table_of(CATALOGUE | _HOSTS | PACK_KEYS, others=_VOCABULARY)
validate_settings = table_of(
    CATALOGUE
    | _HOSTS
    | dict.fromkeys(("select", "extend-select", "ignore", "exclude", "extend-exclude"), STRINGS)
    | dict.fromkeys(
        ("include", "extend-include", "search-paths", "packs", "services", "ignore-hosts"), STRINGS
    )
    | {"catalogue": each(_VOCABULARY)}
    | {"per-file-ignores": each(STRINGS), "python": TEXT, "baseline": TEXT}
    | {"strict": FLAG, "auto-hosts": FLAG}
)
