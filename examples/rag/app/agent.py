"""Answers by quoting the best retrieved sentence. A model would take the place of `compose`."""

from retriever import DOCUMENTS, keywords, retrieve, search


def compose(question, retrieved):
    sentences = {
        f"{line} [{document['id']}]": line
        for document in retrieved
        for line in document["text"].splitlines()
        if line and not line.startswith("#")
    }
    words = keywords(question)
    for cited in search(words, sentences)[:1]:
        covered = [word for word in words if search([word], {cited: sentences[cited]})]
        if len(covered) > len(words) / 2:
            return cited
    return "I don't know."


def answer(task):
    # A case's distractors arrive as context, and compete with the real documents.
    documents = DOCUMENTS | dict(zip(task.context_ids, task.context, strict=True))
    retrieved = retrieve(task.input, documents)
    return {"output": compose(task.input, retrieved), "retrieved": retrieved}
