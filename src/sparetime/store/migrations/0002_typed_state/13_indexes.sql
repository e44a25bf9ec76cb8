-- Holds only what could start, in the order it would, so that a blocked backlog costs nothing.
CREATE INDEX tasks_ready ON tasks (line_rank, position, id, host, folder, model)
    WHERE state = 'pending' AND quarantined = 0 AND blockers = 0 AND start <> 'manual' AND not_before IS NULL
    AND locked_for IS NULL;
CREATE INDEX tasks_in_line ON tasks (state, terminal, archived, line_rank, position, id) WHERE state = 'pending';
CREATE INDEX tasks_locked ON tasks (locked_on) WHERE locked_on IS NOT NULL;
-- Agents list by age, which an import sets apart from the id. It holds every column that they filter on.
CREATE INDEX tasks_by_age ON tasks (created_at, id, archived, quarantined, agent_status, agent, source, type)
    WHERE terminal = 0;
CREATE INDEX tasks_by_status ON tasks (agent_status, archived, agent) WHERE terminal = 0;
