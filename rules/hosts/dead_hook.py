import libcst as cst

from hostlint import Rule, Trigger
from hostlint.analysis.hosts import (
    hook_triggers,
    is_guarded,
    overrides_nothing,
    similar_member,
    suggested,
    unknown_hook,
)
from hostlint.semantic import Instance, Project, function_of


class DeadHook(Rule):
    """A hook that the host does not know, or an `@override` with nothing to override.

    ## What goes wrong

    A host renames or drops a hook, or the plugin misspells it. The function is still there and its own tests
    pass, but nothing calls it any more. pytest refuses to start with such a plugin; most hosts say nothing.

    A function counts as a hook if it has a pluggy `@hookimpl` marker, or if it is named `pytest_*` in a
    `conftest.py` or beside other hooks. Left alone: `optionalhook=True`, and hooks that the project or
    another installed plugin specifies. A hook of a well-known pytest plugin that is not installed is strict.

    `hostlint compat` also reports, under this code, what the old version of a host used and the new one
    does not.

    ## Setup

    ```toml
    # file: hostlint.toml
    [hosts.textmill]
    api = "textmill"
    ```

    ```python
    # file: textmill.py
    class AddOn:
        def after_render(self, text):
            return text


    def render(add_on, text):
        return add_on.after_render(text)
    ```

    ## Bad

    ```python
    from typing_extensions import override

    import textmill


    class Shout(textmill.AddOn):
        @override
        def post_render(self, text):
            return text.upper()


    assert textmill.render(Shout(), "hi") == "HI", "the add-on was never called"
    ```

    ## Good

    ```python
    from typing_extensions import override

    import textmill


    class Shout(textmill.AddOn):
        @override
        def after_render(self, text):
            return text.upper()


    assert textmill.render(Shout(), "hi") == "HI", "the add-on was never called"
    ```

    ## When to ignore it

    When the hook is for another version of the host, or for a plugin that is not installed here. With pluggy,
    `@hookimpl(optionalhook=True)` says so to the host as well.

    ## Errors at run time

    - `PluginValidationError: unknown hook 'pytest_collect_modifyitems' in plugin`
    """

    code = "HL209"
    name = "dead-hook"
    severity = "error"
    sees_dependencies = True

    @classmethod
    def triggers(cls, project: Project) -> list[Trigger] | None:
        return hook_triggers(project)

    def visit_FunctionDef(self, node: cst.FunctionDef) -> None:
        function = function_of(node)
        if (hook := unknown_hook(function)) and not is_guarded(node):
            self.report(
                node,
                f"`{hook.name}` is not a hook of `{hook.host}`: it is never called, or the plugin is refused",
                suggested(hook.name, hook.known) or "Remove it, or mark it with `optionalhook=True`",
                strict=hook.evidence.is_strict,
            )
        elif (base := overrides_nothing(function)) and not is_guarded(node):
            match = similar_member(Instance(base), function.name)
            self.report(
                node,
                f"`{function.title}` is marked `@override`, but `{base.title}` has no `{function.name}`: "
                "the host never calls it",
                f"Did you mean `{match}`?"
                if match
                else "Override what replaces it in this version of the host",
                related=[(f"`{base.title}` is declared here", base.node)],
            )
