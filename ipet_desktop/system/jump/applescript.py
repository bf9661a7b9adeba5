"""Scripts that select a tab on macOS, and print "found" if they did, or that print its title.

AppleScript needs an application's name when it compiles, so the names are ours and fixed. Every
other text arrives as an argument, and is never part of a script.
"""

from ipet_desktop.system.jump.place import is_app

_FIND_TAB = """on run argv
    set wanted to item 2 of argv
    if application id "{bundle}" is not running then return "closed"
    tell application id "{bundle}"
        repeat with w in windows
            try
                set n to 0
                repeat with t in tabs of w
                    set n to n + 1
                    {inner}
                        if {test} then
                            {select}
                            try
                                set {minimised} of w to false
                            end try
                            try
                                set index of w to 1
                            end try
                            activate
                            return "found"
                        end if
                    {end_inner}
                end repeat
            on error message number code
                if code is -1743 then error message number code
            end try
        end repeat
    end tell
    return "missing"
end run"""

_TAB_TITLE = """on run argv
    set wanted to item 2 of argv
    if application id "{bundle}" is not running then return ""
    tell application id "{bundle}"
        repeat with w in windows
            try
                repeat with t in tabs of w
                    {inner}
                end repeat
            end try
        end repeat
    end tell
    return ""
end run"""
_TAB_TITLES = {
    "terminal": _TAB_TITLE.format(
        bundle="com.apple.Terminal", inner="if (tty of t) is wanted then return custom title of t"
    ),
    "iterm": _TAB_TITLE.format(
        bundle="com.googlecode.iterm2",
        inner="repeat with s in sessions of t\n"
        "if (tty of s) is wanted then return name of s\n"
        "end repeat",
    ),
}

# It needs the Accessibility permission.
RAISE_TITLED_WINDOW = """on run argv
    set wanted to item 2 of argv
    set owner to (item 3 of argv) as integer
    tell application "System Events" to tell (first process whose unix id is owner)
        set w to first window whose name contains wanted
        set value of attribute "AXMinimized" of w to false
        perform action "AXRaise" of w
    end tell
    return "found"
end run"""

NOT_PERMITTED = "-1743"


def _script(bundle: str, test: str, select: str, minimised: str, *, panes: bool = False) -> str:
    inner, end_inner = ("repeat with s in sessions of t", "end repeat") if panes else ("", "")
    return _FIND_TAB.format(
        bundle=bundle,
        test=test,
        select=select,
        minimised=minimised,
        inner=inner,
        end_inner=end_inner,
    )


_TITLED = "(title of t) contains wanted"
_CHROMIUM = (_TITLED, "set active tab index of w to n", "minimized")
_SAFARI = ("(name of t) contains wanted", "set current tab of w to tab n of w", "miniaturized")
_BROWSERS = {
    "Google Chrome": ("com.google.Chrome", *_CHROMIUM),
    "Microsoft Edge": ("com.microsoft.edgemac", *_CHROMIUM),
    "Brave Browser": ("com.brave.Browser", *_CHROMIUM),
    "Safari": ("com.apple.Safari", *_SAFARI),
    "Arc": ("company.thebrowser.Browser", _TITLED, "tell tab n of w to select", "minimized"),
}
_TERMINALS = {
    "terminal": _script(
        "com.apple.Terminal", "(tty of t) is wanted", "set selected of t to true", "miniaturized"
    ),
    "iterm": _script(
        "com.googlecode.iterm2",
        "(tty of s) is wanted",
        "tell w to select\ntell t to select\ntell s to select",
        "miniaturized",
        panes=True,
    ),
}


def for_browser(name: str) -> tuple[str, str | None]:
    """The application's full name, and the script that finds a tab by its title."""
    for app, parts in _BROWSERS.items():
        if is_app(app, name):
            return app, _script(*parts)
    return name, None


def for_terminal(app: str) -> str | None:
    """The script that finds a tab by its terminal device."""
    return _TERMINALS.get(app.removesuffix("2"))


def for_tab_title(app: str) -> str | None:
    """The script that prints a tab's title, given its terminal device."""
    return _TAB_TITLES.get(app.removesuffix("2"))


def command(script: str, *texts: str) -> list[str]:
    """The first argument only keeps osascript from reading a leading dash as an option."""
    return ["osascript", "-e", script, "ipet", *texts]
