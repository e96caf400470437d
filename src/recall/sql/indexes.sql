CREATE INDEX _sessions_by_id ON sessions (id);
CREATE INDEX _messages_by_id ON _messages (id);
CREATE INDEX _messages_by_call ON _messages (session, call);
CREATE INDEX _hits_by_session ON _hits (session);
CREATE INDEX _events_by_session ON events (session);
ANALYZE;
