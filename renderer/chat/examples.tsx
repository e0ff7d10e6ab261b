import { Button, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import classes from './chat.module.css';

const SHOWN_EXAMPLES = 3;

interface ExamplesProps {
  skills: { examples: string[] }[];
  onText: (text: string) => void;
}

export function Examples({ skills, onText }: ExamplesProps): ReactNode {
  const shown = skills.flatMap(({ examples }) => examples).slice(0, SHOWN_EXAMPLES);
  return (
    <Stack gap={6} align="center" w="100%">
      {shown.map((example, index) => (
        <Button
          key={index}
          variant="default"
          size="xs"
          fw={450}
          maw={420}
          className={classes.example}
          onClick={() => onText(example)}
        >
          {example}
        </Button>
      ))}
    </Stack>
  );
}
