def answer(task):
    return "ok " + task.input
