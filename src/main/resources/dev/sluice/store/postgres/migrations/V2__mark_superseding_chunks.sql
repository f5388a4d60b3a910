-- Nothing is known of the chunks stored so far, so each may supersede until it has been compacted.
ALTER TABLE chunks ADD supersedes boolean NOT NULL DEFAULT true;
