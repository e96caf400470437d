-- The `RepositoryId` of `folder`, so that an event stays with its repository when that moves or is replaced.
ALTER TABLE events ADD COLUMN repository TEXT;
