import './chunks/action.NLJI6QYG.cjs';
