"""The Action's side: the event, the REST calls, the comment and the drift issue."""
