-- Nothing is known of the chunks stored so far, so each may supersede until it has been compacted.
ALTER TABLE chunks ADD supersedes boolean NOT NULL DEFAULT true;

-- A term is the fencing token under which a commit was made.
ALTER TABLE commits ADD term bigint NOT NULL DEFAULT 0;
ALTER TABLE progress ADD term bigint NOT NULL DEFAULT 0, ADD rewound_at bigint NOT NULL DEFAULT 0;

CREATE FUNCTION follow(old_sequence bigint, rewound_at bigint, new_sequence bigint, known_rewind bigint)
RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
  IF old_sequence <> new_sequence - 1 OR rewound_at <> known_rewind THEN
    RAISE EXCEPTION 'Commit % does not follow what the store holds.', new_sequence
      USING ERRCODE = 'SL002';
  END IF;
  RETURN new_sequence;
END
$$;
