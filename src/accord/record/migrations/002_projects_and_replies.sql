-- The repository that a run was made in: '' for none, and NULL where an older record does not say.
ALTER TABLE runs ADD COLUMN project TEXT;
-- The run that it replies to.
ALTER TABLE runs ADD COLUMN parent TEXT;

UPDATE runs SET project = (
    SELECT coalesce(json_extract(body, '$.data.request.root'), json_extract(body, '$.data.request.origin.root'))
    FROM events WHERE run_id = coalesce(runs.about, runs.id) AND seq = 0 AND json_valid(body)
);
CREATE INDEX runs_project ON runs (project, n);
