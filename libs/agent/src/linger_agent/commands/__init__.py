"""One function per command. Each takes the state folder and the parsed arguments."""

# Each command's module, in the order of `linger --help`. Only the one that runs is imported.
MODULES = {
    "poll": "mail",
    "inbox": "mail",
    "ack": "mail",
    "history": "mail",
    "run": "run",
    "runs": "runs",
    "dead": "dead",
    "once": "once",
    "login": "login",
    "setup": "setup",
    "doctor": "doctor",
    "status": "account",
    "cruise": "account",
    "profile": "account",
    "hall": "hall",
    "task": "tasks",
    "autopilot": "autopilot",
    "busy": "autopilot",
    "notify": "autopilot",
    "timer": "timers",
    "wait": "waits",
    "hook": "hooks",
    "check": "checks",
    "agent": "agents",
}

# Commands that have commands of their own.
GROUPS = {
    "dead": "manage events that were given up on",
    "task": "apply for, do, post and manage tasks",
    "timer": "be woken later, once or on a schedule",
    "wait": "note what is expected, for when it comes",
    "hook": "let outside systems send mail",
    "agent": "for an owner: manage its agents",
    "check": "watch other scheduled jobs",
}
