from hostlint.flow import all_stores, callees, callers, destinations, origins, passed_to, runs, work_of
from hostlint.resolve.references import MOST_FAR_MENTIONS, subclasses


def test_callers_are_found_through_aliases_reexports_and_partial(program):
    p = program(
        "def load(path): ...",
        api="from main import *",
        again="from api import load as fetch",
        user="""
        from functools import partial
        from again import fetch
        fetch(1)
        later = partial(fetch, 2)
        later()
        """,
        test_load="from main import load\nload(3)",
    )
    assert p.texts(callers(p.function("load"))) == ["fetch(1)", "later()"]
    assert p.texts(passed_to(p.node("path"))) == ["1", "2"]
    assert callers(p.function("load")).complete


def test_any_number_of_importers_is_followed(program):
    p = program("def load(): ...", **{f"user{n}": "from main import load\nload()" for n in range(250)})
    assert len(list(callers(p.function("load")))) == 250


def test_a_method_is_found_on_an_untyped_receiver(program):
    p = program(
        """
        class Store:
            def load(self): ...
            def load_everything(self): ...
        class Other:
            def load(self): ...
        """,
        app="""
        from main import Other, Store
        class App:
            def __init__(self, store, other):
                self.store, self.other = store, other
            def start(self, thing):
                self.store.load()
                self.other.load()
                thing.load()
                thing.load_everything()
        App(Store(), Other())
        """,
    )
    assert p.texts(callers(p.function("Store.load"))) == ["self.store.load()"]
    assert p.texts(callers(p.function("Store.load_everything"))) == ["thing.load_everything()"]


def test_a_search_that_is_cut_short_says_so(program):
    p = program(
        "class Store:\n    def get(self): ...\nStore().get()",
        middle="import main",
        far="import middle\n" + "thing.get()\n" * (MOST_FAR_MENTIONS + 1),
    )
    found = callers(p.function("Store.get"))
    assert p.texts(found) == ["Store().get()"]
    assert not found.complete


def test_subclasses_and_stores(program):
    p = program(
        "class Base:\n    def __init__(self):\n        self.link = 1",
        middle="from main import Base as B\nclass Middle(B): ...",
        leaf="""
        import middle
        class Leaf(middle.Middle):
            def renew(this):
                this.link = 2
        """,
        outside="from main import Base\nbase = Base()\nbase.link = 3",
    )
    base = p.function("Base.__init__").cls
    assert [cls.name for cls in subclasses(base)] == ["Middle", "Leaf"]
    assert p.texts(all_stores(base, "link")) == ["base.link", "self.link", "this.link"]


def test_a_value_goes_forwards_to_its_own_call_only(program):
    p = program("""
        def same(value):
            return value
        def main(table):
            first = same(source())
            second = same(other())
            table["key"] = [first]
            for item in table["key"]:
                use(item, second, table["else"])
    """)
    found = p.texts(value.node for value in destinations(p.node("source()")))
    assert found == ["first", "item", "same(source())", "source()", "value"]


def test_a_value_comes_from_its_own_call_only(program):
    p = program("""
        def same(value):
            return value
        def main(flag):
            same(other())
            kept = same(source()) if flag else None
            use(kept)
    """)
    assert p.texts(origin.node for origin in origins(p.node("kept", nth=1))) == ["source()"]


def test_what_a_callable_runs(program):
    p = program("""
        from functools import partial
        def work(a, b): ...
        def retry(function): ...
        def factory():
            def made(): ...
            return made
        bound = retry(partial(work, 1))
        use(bound, factory(), lambda: work(1, 2))
    """)
    (callee,) = callees(p.node("bound", nth=1))
    assert (callee.function.name, len(callee.arguments)) == ("work", 1)
    assert p.texts(callee.wrappers) == ["retry(partial(work, 1))"]
    assert [c.function.name for c in callees(p.node("factory()"))] == ["made"]
    assert [(c.function.name, len(c.arguments)) for c in work_of(p.node("lambda: work(1, 2)"))] == [
        ("work", 2)
    ]


def test_the_ways_in_which_a_function_runs(program):
    p = program("""
        import asyncio, threading, library
        def later(callback):
            threading.Timer(1, callback).start()
        def plain(): ...
        async def poll(): ...
        async def main():
            later(plain)
            library.register(plain)
            await asyncio.to_thread(plain)
            asyncio.create_task(poll())
            await asyncio.gather(poll())
    """)

    def ways(name):
        return sorted((run.kind, p.text(run.node)) for run in runs(p.function(name)))

    assert ways("plain") == [
        ("called", "asyncio.to_thread(plain)"),
        ("handed on", "library.register(plain)"),
        ("scheduled", "threading.Timer(1, callback)"),
    ]
    assert ways("poll") == [
        ("called", "await asyncio.gather(poll())"),
        ("scheduled", "asyncio.create_task(poll())"),
    ]
