import { Document, isCollection, visit } from 'yaml';
import type { Recipe } from '../contract/recipe.js';

/** A recipe as YAML, one step a line. */
export function recipeText(recipe: Recipe, source: string): string {
  const document = new Document(recipe, { aliasDuplicateObjects: false });
  document.commentBefore = ` Recorded from ${source}. Play it with: steadyhand run -f JOB.yaml --recipe FILE`;
  visit(document, (_, node, path) => {
    if (isCollection(node) && path.filter(isCollection).length === 2) node.flow = true;
  });
  return document.toString({ lineWidth: 0 });
}
