config:
  edition: 3
streams:
  own_notes:
    auto_subscribe: true
    query: SELECT * FROM notes WHERE author = auth.user_id()
  public_projects:
    auto_subscribe: true
    query: SELECT * FROM projects WHERE public = true
  open_notes:
    auto_subscribe: true
    query: >
      SELECT id, content FROM notes AS open_notes
      WHERE done = false AND project_id IN (SELECT project_id FROM members WHERE user_id = auth.user_id())
